"""Fitting the small networks of `documents` with scikit-learn."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from numforest.documents.fitted import Network


def fit_network(
    features: np.ndarray, labels: np.ndarray, hidden: tuple[int, ...], decay: float, passes: int = 200
) -> Network:
    """With no `hidden` layer this is a logistic regression. The features' scaling joins the first layer."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 0.01
    scaled = (features - mean) / spread
    if hidden:
        batch = min(512, len(labels))
        network = MLPClassifier(hidden, alpha=decay, batch_size=batch, max_iter=passes, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(scaled, labels)
        layers = [np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)]
    else:
        regression = LogisticRegression(C=1 / decay, max_iter=passes).fit(scaled, labels)
        layers = [np.vstack([regression.coef_.T, regression.intercept_])]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return Network(layers)

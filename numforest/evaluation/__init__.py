"""Measuring alignments: corpus readers, metrics, the suite behind `make eval`, and tuning."""

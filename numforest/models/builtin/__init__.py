"""The trained model: one small encoder that parses, links words and weighs them."""

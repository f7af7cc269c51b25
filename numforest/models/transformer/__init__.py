"""The layers of BERT and DeBERTa on the CPU, as one compiled routine with 8-bit matrix products."""

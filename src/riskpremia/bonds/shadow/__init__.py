"""The shadow-rate model: the affine model, with a floor under the short rate."""

"""The Gaussian affine model, anchored by surveys (Kim-Orphanides, Kim-Wright)."""

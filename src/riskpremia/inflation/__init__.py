"""Real rates, expected inflation and their premia: D'Amico, Kim and Wei (2018)."""

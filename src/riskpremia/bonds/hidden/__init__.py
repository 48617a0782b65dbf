"""Duffee (2011): a factor that moves expected rates and risk premia, but hardly yields."""

"""Validated data objects and market conventions; `parsing` reads files, `sources` publishers."""

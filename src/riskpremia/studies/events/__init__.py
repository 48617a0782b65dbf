"""Event studies: how the series of any fit move around announcements."""

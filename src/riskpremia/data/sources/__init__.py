"""Publishers: their files, and downloading them."""

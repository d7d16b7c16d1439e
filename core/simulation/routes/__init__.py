"""Finding a way on foot: `survey` tries straight lines, `search` joins them up, `shaping` smooths them."""

"""Simple causes of many changed cells. A sample suggests each, and every cell is then tested."""

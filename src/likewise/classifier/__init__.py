"""`classify`: give each new item a label, from examples."""

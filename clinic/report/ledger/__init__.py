"""`clinic report`. `data` adds a period up, `tables` puts it into words, and each other module is one format."""

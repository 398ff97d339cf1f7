"""Finding matches among many texts, and showing why two texts match."""

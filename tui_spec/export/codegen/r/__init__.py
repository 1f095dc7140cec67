"""R scripts: lm with sandwich, fixest or matrix algebra."""

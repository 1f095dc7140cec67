"""The guided tour of omitted-variable bias."""

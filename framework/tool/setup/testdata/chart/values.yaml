greeting: default

library: v0.28.15
servers:
results:

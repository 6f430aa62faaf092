"""Mining with a model: prepare a batch, send it through the gateway, apply the answer."""

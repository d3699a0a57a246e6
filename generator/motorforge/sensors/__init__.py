"""The visibility kernel, sensor models and presets."""

"""Every network, behind one interface that the trainer and the detector use."""

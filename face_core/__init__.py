"""What training the two methods shares: layers, the loop, devices, recognisers and export."""

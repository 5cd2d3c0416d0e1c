"""e+ e- -> H+- W-+ at one loop in the MSSM, the example of hep-ph/0407340."""

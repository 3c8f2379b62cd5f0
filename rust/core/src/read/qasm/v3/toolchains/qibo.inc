// Qibo's own gates. It shares prx, gpi, gpi2 and ms with Braket.

// Its u3 has determinant 1, which shows under a control.
gate cu3(t, f, g) a, b { cu3(t, f, g) a, b; p(-(f + g) / 2) a; }
gate fswap a, b { cz a, b; swap a, b; }

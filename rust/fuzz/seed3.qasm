OPENQASM 3.0;
include "stdgates.inc";
input float t;
const int n = 3;
qubit[n] q;
bit[n] c;
output uint[2] total;
angle[4] a = π / 4;
gate g(x) r, s { ctrl @ inv @ rx(x / 2) r, s; gphase(x); }
def coin(qubit r, int k) -> bit { if (k > 1) return 0; h r; return measure r; }
let pair = q[0:1] ++ q[{2}];
for int i in [0:n - 1] { c[i] = coin(pair[i], i); if (c[i] && !c[0]) break; }
switch (int(c)) { case 1, 2 { pow(0.5) @ x q[0]; } default { negctrl(2) @ p(t * 2) q[0], q[1], q[2]; } }
while (c != 0 && total < 3) { total += 1; a <<= 1; rz(a) q[total % 3]; c = measure q; continue; }
box[10ns] { g(1) q[0], q[1]; delay[1us] q; }
#pragma braket unitary([[0, 1.0im], [1, 0]]) q[0]
c[0] = measure q[0];

OPENQASM 2.0;
include "qelib1.inc";
qreg q[2];
ry(0.4) q[0];
cx q[0],q[1];
ry(0.7) q[1];
cx q[1],q[0];
rx(0.3) q[0];

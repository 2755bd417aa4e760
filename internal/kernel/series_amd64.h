#define SPLAT(BITS, X, Y) MOVQ $BITS, AX; VMOVQ AX, X; VPBROADCASTQ X, Y

// STEP takes the two chains of a series a term further: Y4 = Y4·Y3 + c[I] and Y5 = Y5·Y3 + c[I+1], with c at DX.
#define STEP(I) \
	VMULPD       Y3, Y4, Y4;      \
	VMULPD       Y3, Y5, Y5;      \
	VBROADCASTSD (I*8)(DX), Y6;   \
	VBROADCASTSD (I*8+8)(DX), Y7; \
	VADDPD       Y6, Y4, Y4;      \
	VADDPD       Y7, Y5, Y5

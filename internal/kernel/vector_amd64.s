//go:build !purego

#include "textflag.h"

// Each operation leaves its result in A. Y8 is s, Y9 is t, Y10 is 0, and Y11 has all bits but the sign.
#define ADD_SCALED(A, B) VMULPD Y8, B, B; VADDPD B, A, A
#define MULTIPLY(A, B) VMULPD B, A, A
#define DIVIDE(A, B) VDIVPD B, A, A
#define LESSER(A, B) VMINPD B, A, A
#define DISTANCE(A, B) VSUBPD B, A, A; VANDPD Y11, A, A
#define ADD_IF_ZERO(A, B) VCMPPD $0, Y10, B, B; VANDPD Y8, B, B; VADDPD B, A, A
#define AFFINE(A, B) VMULPD Y8, A, A; VADDPD Y9, A, A
#define CLAMP(A, B) VMAXPD A, Y8, A; VMINPD A, Y9, A
#define RESTORE_LOG1P(A, B) \
	VADDPD Y8, A, Y4; \
	VSUBPD Y8, Y4, Y5; \
	VSUBPD Y5, A, A; \
	VSUBPD Y4, Y9, Y4; \
	VMAXPD Y10, Y4, Y4; \
	VMULPD Y4, A, A; \
	VSUBPD B, A, A

// CASE runs an operation over all values and returns, if BX is its number.
#define CASE(NUMBER, OP, LOOP, OTHER) \
	CMPQ    BX, $NUMBER;      \
	JNE     OTHER;            \
LOOP:                         \
	VMOVUPD (SI)(AX*8), Y0;   \
	VMOVUPD (DX)(AX*8), Y1;   \
	VMOVUPD 32(SI)(AX*8), Y2; \
	VMOVUPD 32(DX)(AX*8), Y3; \
	OP(Y0, Y1);               \
	OP(Y2, Y3);               \
	VMOVUPD Y0, (DI)(AX*8);   \
	VMOVUPD Y2, 32(DI)(AX*8); \
	ADDQ    $8, AX;           \
	CMPQ    AX, CX;           \
	JB      LOOP;             \
	VZEROUPPER;               \
	RET;                      \
OTHER:

// func applyAVX2(op operation, dst, a, b []float64, s, t float64)
// len(dst) is a positive multiple of 8.
TEXT ·applyAVX2(SB), NOSPLIT, $0-96
	MOVQ         op+0(FP), BX
	MOVQ         dst_base+8(FP), DI
	MOVQ         dst_len+16(FP), CX
	MOVQ         a_base+32(FP), SI
	MOVQ         b_base+56(FP), DX
	VBROADCASTSD s+80(FP), Y8
	VBROADCASTSD t+88(FP), Y9
	VPXOR        Y10, Y10, Y10
	VPCMPEQQ     Y11, Y11, Y11
	VPSRLQ       $1, Y11, Y11
	XORQ         AX, AX
	CASE(0, ADD_SCALED, loop0, other0)
	CASE(1, MULTIPLY, loop1, other1)
	CASE(2, DIVIDE, loop2, other2)
	CASE(3, LESSER, loop3, other3)
	CASE(4, DISTANCE, loop4, other4)
	CASE(5, ADD_IF_ZERO, loop5, other5)
	CASE(6, AFFINE, loop6, other6)
	CASE(7, CLAMP, loop7, other7)
	CASE(8, RESTORE_LOG1P, loop8, other8)
	VZEROUPPER
	RET

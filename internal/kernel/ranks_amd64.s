//go:build !purego

#include "textflag.h"

// TOTAL leaves in R12 the sum of the eight counts of a vector, whose low half is named too.
#define TOTAL(Y, X) \
	VEXTRACTI128 $1, Y, X0;     \
	VPMOVZXDQ    X0, Y0;        \
	VPMOVZXDQ    X, Y1;         \
	VPADDQ       Y0, Y1, Y0;    \
	VEXTRACTI128 $1, Y0, X1;    \
	VPADDQ       X0, X1, X0;    \
	VPSHUFD      $0x4e, X0, X1; \
	VPADDQ       X0, X1, X0;    \
	VMOVQ        X0, R12

// func rankAVX2(r *Ranks, keys, indexed []int32, starts []uint32, lo, hi int32, shift uint) int
// keys is not empty. It stops at the first whose bucket is crowded, and returns how many it has ranked.
TEXT ·rankAVX2(SB), NOSPLIT, $0-104
	MOVQ  keys_base+8(FP), SI
	MOVQ  keys_len+16(FP), R8
	MOVQ  indexed_base+32(FP), DI
	MOVQ  starts_base+56(FP), R9
	MOVL  lo+80(FP), R10
	MOVL  hi+84(FP), R11
	MOVQ  shift+88(FP), CX
	XORQ  BX, BX
	XORQ  DX, DX
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3

loop:
	MOVL         (SI)(BX*4), AX
	CMPL         AX, R10
	CMOVLLT      R10, AX
	CMPL         AX, R11
	CMOVLGT      R11, AX
	SUBL         R10, AX
	SHRL         CX, AX
	MOVL         (R9)(AX*4), AX
	TESTL        AX, AX
	JS           done
	ADDQ         AX, DX
	VPBROADCASTD (SI)(BX*4), Y0
	VMOVDQU      (DI)(AX*4), Y1
	VPCMPGTD     Y1, Y0, Y4
	VPCMPEQD     Y1, Y0, Y5
	VPSUBD       Y4, Y2, Y2
	VPSUBD       Y5, Y3, Y3
	INCQ         BX
	CMPQ         BX, R8
	JB           loop

done:
	MOVQ r+0(FP), AX
	TOTAL(Y2, X2)
	ADDQ R12, DX
	ADDQ DX, (AX)
	TOTAL(Y3, X3)
	ADDQ R12, 8(AX)
	MOVQ BX, ret+96(FP)
	VZEROUPPER
	RET

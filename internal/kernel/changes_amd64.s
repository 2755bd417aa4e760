//go:build !purego

#include "textflag.h"

// CHANGES lists the four keys at an offset that differ from the one before. X1 is the number of the first.
#define CHANGES(at) \
	VMOVDQU   (at+8)(SI), Y0;     \
	VPCMPEQQ  (at)(SI), Y0, Y0;   \
	VMOVMSKPD Y0, BX;             \
	XORL      $15, BX;            \
	POPCNTL   BX, R8;             \
	SHLL      $4, BX;             \
	VPADDD    (DX)(BX*1), X1, X3; \
	VMOVDQU   X3, (DI)(AX*4);     \
	ADDQ      R8, AX;             \
	VPADDD    X2, X1, X1

// func changesAVX2(dst []uint32, keys []uint64, base uint32) int
// len(keys) is 1 more than a positive multiple of 8, and dst is at least that multiple.
TEXT ·changesAVX2(SB), NOSPLIT, $0-64
	MOVQ         dst_base+0(FP), DI
	MOVQ         keys_base+24(FP), SI
	MOVQ         keys_len+32(FP), CX
	MOVL         base+48(FP), AX
	INCL         AX
	VMOVD        AX, X1
	VPBROADCASTD X1, X1
	MOVL         $4, AX
	VMOVD        AX, X2
	VPBROADCASTD X2, X2
	LEAQ         ·setLanes(SB), DX
	XORQ         AX, AX
	SHRQ         $3, CX

loop:
	PREFETCHT0 1024(SI)
	CHANGES(0)
	CHANGES(32)
	ADDQ       $64, SI
	DECQ       CX
	JNZ        loop
	MOVQ       AX, ret+56(FP)
	VZEROUPPER
	RET

//go:build !purego

#include "textflag.h"

// MATCH sets a bit of MASK for each of 32 bytes that is wanted.
#define MATCH(OFFSET, MASK) \
	VMOVDQU   OFFSET(SI)(R11*1), Y3;\
	VPCMPEQB  Y0, Y3, Y4;           \
	VPCMPEQB  Y1, Y3, Y5;           \
	VPCMPEQB  Y2, Y3, Y3;           \
	VPOR      Y4, Y5, Y4;           \
	VPOR      Y4, Y3, Y3;           \
	VPMOVMSKB Y3, MASK

// EMIT stores the offset of the lowest bit of BX and clears that bit.
#define EMIT(I) TZCNTQ BX, DX; BLSRQ BX, BX; ADDL AX, DX; MOVL DX, (I*4)(R9)

// func indexAVX2(dst []uint32, text []byte, a, b, c byte) int
// len(text) is a positive multiple of 64, and dst is at least as long.
TEXT ·indexAVX2(SB), NOSPLIT, $0-64
	MOVQ         dst_base+0(FP), DI
	MOVQ         text_base+24(FP), SI
	MOVQ         text_len+32(FP), CX
	MOVBLZX      a+48(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVBLZX      b+49(FP), AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	MOVBLZX      c+50(FP), AX
	VMOVD        AX, X2
	VPBROADCASTB X2, Y2
#include "index_amd64.h"
	MOVQ DI, ret+56(FP)
	RET

#undef MATCH
#define MATCH(OFFSET, MASK) \
	VMOVDQU   OFFSET(SI)(R11*1), Y3;\
	VPMINUB   Y0, Y3, Y4;           \
	VPCMPEQB  Y4, Y3, Y3;           \
	VPMOVMSKB Y3, MASK

// func blanksAVX2(dst []uint32, text []byte) int
// Its arguments are as those of indexAVX2.
TEXT ·blanksAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         text_base+24(FP), SI
	MOVQ         text_len+32(FP), CX
	MOVL         $32, AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
#include "index_amd64.h"
	MOVQ DI, ret+48(FP)
	RET

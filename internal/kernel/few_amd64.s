//go:build !purego

#include "textflag.h"

// func pickFewAVX2(dst []uint32, table *[8]uint32, places []uint32) (highest uint32)
// len(places) is a positive multiple of 8, and dst is as long.
TEXT ·pickFewAVX2(SB), NOSPLIT, $0-60
	MOVQ    dst_base+0(FP), DI
	MOVQ    table+24(FP), DX
	MOVQ    places_base+32(FP), SI
	MOVQ    places_len+40(FP), CX
	VMOVDQU (DX), Y2
	VPXOR   Y3, Y3, Y3

loop:
	VMOVDQU -32(SI)(CX*4), Y0
	VPMAXUD Y0, Y3, Y3
	VPERMD  Y2, Y0, Y0
	VMOVDQU Y0, -32(DI)(CX*4)
	SUBQ    $8, CX
	JNZ     loop

	VEXTRACTI128 $1, Y3, X0
	VPMAXUD      X0, X3, X3
	VPSHUFD      $0x4e, X3, X0
	VPMAXUD      X0, X3, X3
	VPSHUFD      $0xb1, X3, X0
	VPMAXUD      X0, X3, X3
	VMOVD        X3, AX
	MOVL         AX, highest+56(FP)
	VZEROUPPER
	RET

// TALLY adds to R the bytes of Y0 that are 0 and within the mask DX, and takes 1 from every byte.
#define TALLY(R) \
	VPCMPEQB  Y0, Y2, Y1; \
	VPADDB    Y3, Y0, Y0; \
	VPMOVMSKB Y1, AX;     \
	ANDL      DX, AX;     \
	POPCNTL   AX, AX;     \
	ADDQ      AX, R

// func countFewAVX2(counts *[8]int, x []uint8)
// x is not empty, and 31 bytes past its end may be read.
TEXT ·countFewAVX2(SB), NOSPLIT, $0-32
	MOVQ     x_base+8(FP), SI
	MOVQ     x_len+16(FP), CX
	VPXOR    Y2, Y2, Y2
	VPCMPEQB Y3, Y3, Y3
	XORQ     BX, BX
	XORQ     DI, DI
	XORQ     R8, R8
	XORQ     R9, R9
	XORQ     R10, R10
	XORQ     R11, R11
	XORQ     R12, R12
	XORQ     R13, R13

loop:
	MOVQ    $32, AX
	CMPQ    CX, AX
	CMOVQLT CX, AX
	MOVL    $-1, DX
	BZHIL   AX, DX, DX
	VMOVDQU (SI), Y0
	TALLY(BX); TALLY(DI); TALLY(R8); TALLY(R9); TALLY(R10); TALLY(R11); TALLY(R12); TALLY(R13)
	ADDQ    $32, SI
	SUBQ    $32, CX
	JGT     loop

	MOVQ counts+0(FP), AX
	MOVQ BX, (AX)
	MOVQ DI, 8(AX)
	MOVQ R8, 16(AX)
	MOVQ R9, 24(AX)
	MOVQ R10, 32(AX)
	MOVQ R11, 40(AX)
	MOVQ R12, 48(AX)
	MOVQ R13, 56(AX)
	VZEROUPPER
	RET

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

DATA places<>+0(SB)/8, $0x0706050403020100
DATA places<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA places<>+16(SB)/8, $0x1716151413121110
DATA places<>+24(SB)/8, $0x1f1e1d1c1b1a1918
GLOBL places<>(SB), RODATA|NOPTR, $32

// func highestAVX2(dst []float64, x []uint8, most int) (positive int)
// x is not empty, 32 bytes past its end may be read, and most is from 1 to 127.
TEXT ·highestAVX2(SB), NOSPLIT, $32-64
	MOVQ     x_base+24(FP), SI
	MOVQ     x_len+32(FP), CX
	MOVQ     most+48(FP), R8
	VPCMPEQB Y3, Y3, Y3
	VPXOR    Y4, Y4, Y4 // the result, as bytes

	// Y5 is the last len(x)%32 of x, and R9 its mask.
	MOVQ    CX, AX
	ANDQ    $31, AX
	ANDQ    $-32, CX
	MOVL    $-1, R9
	BZHIL   AX, R9, R9
	VMOVDQU (SI)(CX*1), Y5

	VMOVD        R8, X2
	VPBROADCASTB X2, Y2
	MOVQ         $32, R10

value:
	// DX counts the x that reach the value, which Y2 then is 1 below.
	VPADDB    Y3, Y2, Y2
	VPCMPGTB  Y2, Y5, Y0
	VPMOVMSKB Y0, DX
	ANDL      R9, DX
	POPCNTL   DX, DX
	MOVQ      CX, BX
	TESTQ     BX, BX
	JZ        counted

count:
	VMOVDQU   -32(SI)(BX*1), Y0
	VPCMPGTB  Y2, Y0, Y0
	VPMOVMSKB Y0, AX
	POPCNTL   AX, AX
	ADDQ      AX, DX
	SUBQ      $32, BX
	JNZ       count

counted:
	// So many places gain 1.
	MOVQ         DX, AX
	CMPQ         AX, R10
	CMOVQGT      R10, AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	VPCMPGTB     places<>(SB), Y0, Y0
	VPSUBB       Y0, Y4, Y4
	DECQ         R8
	JNZ          value

	MOVQ    DX, positive+56(FP)
	LEAQ    bytes-32(SP), SI
	VMOVDQU Y4, (SI)
	MOVQ    dst_base+0(FP), DI
	MOVQ    dst_len+8(FP), CX

widen:
	VPMOVZXBD -4(SI)(CX*1), X0
	VCVTDQ2PD X0, Y0
	VMOVUPD   Y0, -32(DI)(CX*8)
	SUBQ      $4, CX
	JNZ       widen
	VZEROUPPER
	RET

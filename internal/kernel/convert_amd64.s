//go:build !purego

#include "textflag.h"

// In the first three routines len(x) is a positive multiple of 4, and dst is as long.

// func widen32AVX2(dst []float64, x []float32)
TEXT ·widen32AVX2(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	XORQ AX, AX

loop:
	VCVTPS2PD (SI)(AX*4), Y0
	VMOVUPD   Y0, (DI)(AX*8)
	ADDQ      $4, AX
	CMPQ      AX, CX
	JB        loop
	VZEROUPPER
	RET

// func widen8AVX2(dst []float64, x []uint8)
TEXT ·widen8AVX2(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	XORQ AX, AX

loop:
	VPMOVZXBD (SI)(AX*1), X0
	VCVTDQ2PD X0, Y0
	VMOVUPD   Y0, (DI)(AX*8)
	ADDQ      $4, AX
	CMPQ      AX, CX
	JB        loop
	VZEROUPPER
	RET

// func narrowAVX2(dst []float32, x []float64)
TEXT ·narrowAVX2(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	XORQ AX, AX

loop:
	VCVTPD2PSY (SI)(AX*8), X0
	VMOVUPS    X0, (DI)(AX*4)
	ADDQ       $4, AX
	CMPQ       AX, CX
	JB         loop
	VZEROUPPER
	RET

// func lowBytesAVX2(dst []uint8, x unsafe.Pointer, width int) bool
// len(dst) is a positive multiple of 16, and x has as many elements of 4 or 8 bytes.
TEXT ·lowBytesAVX2(SB), NOSPLIT, $0-41
	MOVQ  dst_base+0(FP), DI
	MOVQ  dst_len+8(FP), CX
	MOVQ  x+24(FP), SI
	MOVQ  width+32(FP), DX
	VPXOR Y7, Y7, Y7       // all low halves, joined by or
	VPXOR Y6, Y6, Y6       // all high halves

loop:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	CMPQ    DX, $4
	JEQ     pack
	VMOVDQU 64(SI), Y2
	VMOVDQU 96(SI), Y3
	VPOR    Y0, Y1, Y4
	VPOR    Y2, Y3, Y5
	VPOR    Y4, Y5, Y4
	VPSRLQ  $32, Y4, Y4
	VPOR    Y4, Y6, Y6
	VSHUFPS $0x88, Y1, Y0, Y0
	VSHUFPS $0x88, Y3, Y2, Y1
	VPERMQ  $0xd8, Y0, Y0
	VPERMQ  $0xd8, Y1, Y1

pack:
	VPOR         Y0, Y7, Y7
	VPOR         Y1, Y7, Y7
	VPACKUSDW    Y1, Y0, Y0
	VPERMQ       $0xd8, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKUSWB    X1, X0, X0
	VMOVDQU      X0, (DI)
	LEAQ         (SI)(DX*8), SI
	LEAQ         (SI)(DX*8), SI
	ADDQ         $16, DI
	SUBQ         $16, CX
	JNZ          loop

	VPSRLD $7, Y7, Y7
	VPOR   Y6, Y7, Y7
	VPTEST Y7, Y7
	SETEQ  ret+40(FP)
	VZEROUPPER
	RET

//go:build !purego

#include "textflag.h"

// In each routine len(x) is a positive multiple of 4, and dst is as long.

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

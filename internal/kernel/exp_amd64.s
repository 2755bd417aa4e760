//go:build !purego

#include "textflag.h"
#include "series_amd64.h"

// func expAVX2(x []float64, less float64)
// len(x) is a positive multiple of 4. expGo explains the steps.
TEXT ·expAVX2(SB), NOSPLIT, $0-32
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), CX
	VBROADCASTSD less+24(FP), Y13
	LEAQ         ·expSeries(SB), DX
	SPLAT(0x3ff71547652b82fe, X8, Y8)   // 1 / ln 2
	SPLAT(0x4338000000000000, X9, Y9)   // rounder
	SPLAT(0x3fe62e42fee00000, X10, Y10) // ln2High
	SPLAT(0x3dea39ef35793c76, X11, Y11) // ln2Low
	SPLAT(1023, X12, Y12)

loop:
	VMOVUPD      (SI), Y0
	VMULPD       Y8, Y0, Y1
	VADDPD       Y9, Y1, Y1  // t
	VSUBPD       Y9, Y1, Y2  // k
	VMULPD       Y10, Y2, Y3
	VSUBPD       Y3, Y0, Y0
	VMULPD       Y11, Y2, Y3
	VSUBPD       Y3, Y0, Y0  // f
	VMULPD       Y0, Y0, Y3  // ff
	VBROADCASTSD 80(DX), Y4
	VBROADCASTSD 88(DX), Y5
	STEP(8)
	STEP(6)
	STEP(4)
	STEP(2)
	STEP(0)
	VMULPD       Y0, Y5, Y5
	VADDPD       Y5, Y4, Y4
	VMULPD       Y3, Y4, Y4
	VADDPD       Y4, Y0, Y0  // small
	VPADDQ       Y12, Y1, Y1
	VPSLLQ       $52, Y1, Y1 // scale
	VMULPD       Y1, Y0, Y0
	VSUBPD       Y13, Y1, Y1
	VADDPD       Y1, Y0, Y0
	VMOVUPD      Y0, (SI)
	ADDQ         $32, SI
	SUBQ         $4, CX
	JNZ          loop
	VZEROUPPER
	RET

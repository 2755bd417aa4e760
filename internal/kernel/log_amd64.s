//go:build !purego

#include "textflag.h"
#include "series_amd64.h"

// func logAVX2(x []float64)
// len(x) is a positive multiple of 4. logGo explains the steps.
TEXT ·logAVX2(SB), NOSPLIT, $0-24
	MOVQ   x_base+0(FP), SI
	MOVQ   x_len+8(FP), CX
	LEAQ   ·logSeries(SB), DX
	SPLAT(0x3fe6a09e667f3bcd, X8, Y8)   // √½
	SPLAT(0x3ff0000000000000, X9, Y9)   // 1
	SPLAT(0x000fffffffffffff, X10, Y10)
	SPLAT(0x4330000000000000, X11, Y11) // 2^52, whose last bits count in ones
	SPLAT(0x43300000000003ff, X12, Y12) // 2^52 + 1023
	SPLAT(0xbfe62e42fefa39ef, X13, Y13) // -ln 2
	VPSUBQ Y8, Y9, Y14

loop:
	VPADDQ       (SI), Y14, Y0 // t
	VPSRLQ       $52, Y0, Y1
	VPOR         Y11, Y1, Y1
	VSUBPD       Y12, Y1, Y1   // e
	VPAND        Y10, Y0, Y0
	VPADDQ       Y8, Y0, Y0    // m
	VADDPD       Y9, Y0, Y2
	VSUBPD       Y9, Y0, Y0
	VDIVPD       Y2, Y0, Y0    // s
	VMULPD       Y0, Y0, Y2    // z
	VMULPD       Y2, Y2, Y3    // zz
	VBROADCASTSD 64(DX), Y4
	VBROADCASTSD 72(DX), Y5
	STEP(6)
	STEP(4)
	STEP(2)
	STEP(0)
	VMULPD       Y2, Y5, Y5
	VADDPD       Y5, Y4, Y4
	VMULPD       Y4, Y0, Y0
	VMULPD       Y13, Y1, Y1
	VSUBPD       Y0, Y1, Y0
	VMOVUPD      Y0, (SI)
	ADDQ         $32, SI
	SUBQ         $4, CX
	JNZ          loop
	VZEROUPPER
	RET

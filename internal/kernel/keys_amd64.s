//go:build !purego

#include "textflag.h"

// func keysAVX2(dst []uint32, x []float32)
// len(x) is a positive multiple of 8, and dst is as long.
TEXT ·keysAVX2(SB), NOSPLIT, $0-48
	MOVQ     dst_base+0(FP), DI
	MOVQ     x_base+24(FP), SI
	MOVQ     x_len+32(FP), CX
	VPCMPEQD Y2, Y2, Y2
	VPSLLD   $31, Y2, Y2        // the sign bit
	XORQ     AX, AX

loop:
	VMOVDQU (SI)(AX*4), Y0
	VPANDN  Y0, Y2, Y1     // magnitude
	VPSIGND Y0, Y1, Y1     // negated where x is negative
	VPXOR   Y2, Y1, Y1
	VMOVDQU Y1, (DI)(AX*4)
	ADDQ    $8, AX
	CMPQ    AX, CX
	JB      loop
	VZEROUPPER
	RET

// func cellsAVX2(dst []uint32, p []float64, class []uint8, bins float64)
// len(p) is a positive multiple of 4, and dst and class are as long.
TEXT ·cellsAVX2(SB), NOSPLIT, $0-80
	MOVQ         dst_base+0(FP), DI
	MOVQ         p_base+24(FP), SI
	MOVQ         p_len+32(FP), CX
	MOVQ         class_base+48(FP), DX
	VBROADCASTSD bins+72(FP), Y2
	VCVTTPD2DQY  Y2, X3
	VPCMPEQD     X4, X4, X4
	VPADDD       X4, X3, X3            // the last bin
	XORQ         AX, AX

loop:
	VMULPD      (SI)(AX*8), Y2, Y0
	VCVTTPD2DQY Y0, X0
	VPMINSD     X3, X0, X0
	VPMOVZXBD   (DX)(AX*1), X1
	VPADDD      X0, X0, X0
	VPADDD      X1, X0, X0
	VMOVDQU     X0, (DI)(AX*4)
	ADDQ        $4, AX
	CMPQ        AX, CX
	JB          loop
	VZEROUPPER
	RET

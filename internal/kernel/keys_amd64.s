//go:build !purego

#include "textflag.h"

// func splitAVX2(cells []uint32, low []uint16, x []float32, class []uint8)
// len(x) is a positive multiple of 8, and the others are as long.
TEXT ·splitAVX2(SB), NOSPLIT, $0-96
	MOVQ     cells_base+0(FP), DI
	MOVQ     low_base+24(FP), R8
	MOVQ     x_base+48(FP), SI
	MOVQ     x_len+56(FP), CX
	MOVQ     class_base+72(FP), DX
	VPCMPEQD Y2, Y2, Y2
	VPSRLD   $16, Y2, Y3           // the low half
	VPSLLD   $31, Y2, Y2           // the sign bit
	XORQ     AX, AX

loop:
	VMOVDQU   (SI)(AX*4), Y0
	VPANDN    Y0, Y2, Y1     // magnitude
	VPSIGND   Y0, Y1, Y1     // negated where x is negative
	VPXOR     Y2, Y1, Y1     // the key
	VPSRLD    $16, Y1, Y0
	VPMOVZXBD (DX)(AX*1), Y4
	VPADDD    Y0, Y0, Y0
	VPADDD    Y4, Y0, Y0
	VMOVDQU   Y0, (DI)(AX*4)
	VPAND     Y3, Y1, Y1
	VEXTRACTI128 $1, Y1, X4
	VPACKUSDW X4, X1, X1
	VMOVDQU   X1, (R8)(AX*2)
	ADDQ      $8, AX
	CMPQ      AX, CX
	JB        loop
	VZEROUPPER
	RET

// func cells32AVX2(dst []uint32, p []float32, class []uint8, scale, last float32)
// len(p) is a positive multiple of 8, and dst and class are as long.
TEXT ·cells32AVX2(SB), NOSPLIT, $0-80
	MOVQ         dst_base+0(FP), DI
	MOVQ         p_base+24(FP), SI
	MOVQ         p_len+32(FP), CX
	MOVQ         class_base+48(FP), DX
	VBROADCASTSS scale+72(FP), Y2
	VBROADCASTSS last+76(FP), Y3
	XORQ         AX, AX

loop:
	VMULPS     (SI)(AX*4), Y2, Y0
	VMINPS     Y3, Y0, Y0
	VCVTTPS2DQ Y0, Y0
	VPMOVZXBD  (DX)(AX*1), Y1
	VPADDD     Y0, Y0, Y0
	VPADDD     Y1, Y0, Y0
	VMOVDQU    Y0, (DI)(AX*4)
	ADDQ       $8, AX
	CMPQ       AX, CX
	JB         loop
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

//go:build !purego

#include "textflag.h"

// VMIN and VMAX return their first operand, as written here, when either is
// NaN. The running bound comes first, so NaN never enters it.

// func bounds32AVX2(x []float32) (lo, hi float32, nan bool)
// len(x) is a positive multiple of 16.
TEXT ·bounds32AVX2(SB), NOSPLIT, $0-33
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), CX
	MOVL         $0x7f800000, AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0             // +Inf
	VPXOR        Y2, Y2, Y2
	VSUBPS       Y0, Y2, Y1         // -Inf

loop:
	VMOVUPS (SI), Y3
	VMOVUPS 32(SI), Y4
	VMINPS  Y0, Y3, Y0
	VMAXPS  Y1, Y3, Y1
	VMINPS  Y0, Y4, Y0
	VMAXPS  Y1, Y4, Y1
	VCMPPS  $3, Y3, Y4, Y3 // either is NaN
	VORPS   Y3, Y2, Y2
	ADDQ    $64, SI
	SUBQ    $16, CX
	JNZ     loop

#define FOLD32(OP, Y, X) \
	VEXTRACTF128 $1, Y, X3;    \
	OP           X3, X, X;     \
	VPERMILPS    $0x4e, X, X3; \
	OP           X3, X, X;     \
	VPERMILPS    $0xb1, X, X3; \
	OP           X3, X, X

	FOLD32(VMINPS, Y0, X0)
	FOLD32(VMAXPS, Y1, X1)
	VMOVSS X0, lo+24(FP)
	VMOVSS X1, hi+28(FP)
	VPTEST Y2, Y2
	SETNE  nan+32(FP)
	VZEROUPPER
	RET

// func bounds64AVX2(x []float64) (lo, hi float64, nan bool)
// len(x) is a positive multiple of 8.
TEXT ·bounds64AVX2(SB), NOSPLIT, $0-41
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), CX
	MOVQ         $0x7ff0000000000000, AX
	VMOVQ        AX, X0
	VPBROADCASTQ X0, Y0                  // +Inf
	VPXOR        Y2, Y2, Y2
	VSUBPD       Y0, Y2, Y1              // -Inf

loop:
	VMOVUPD (SI), Y3
	VMOVUPD 32(SI), Y4
	VMINPD  Y0, Y3, Y0
	VMAXPD  Y1, Y3, Y1
	VMINPD  Y0, Y4, Y0
	VMAXPD  Y1, Y4, Y1
	VCMPPD  $3, Y3, Y4, Y3 // either is NaN
	VORPD   Y3, Y2, Y2
	ADDQ    $64, SI
	SUBQ    $8, CX
	JNZ     loop

#define FOLD64(OP, Y, X) \
	VEXTRACTF128 $1, Y, X3; \
	OP           X3, X, X;  \
	VPERMILPD    $1, X, X3; \
	OP           X3, X, X

	FOLD64(VMINPD, Y0, X0)
	FOLD64(VMAXPD, Y1, X1)
	VMOVSD X0, lo+24(FP)
	VMOVSD X1, hi+32(FP)
	VPTEST Y2, Y2
	SETNE  nan+40(FP)
	VZEROUPPER
	RET

// func maxByteAVX2(x []uint8) uint8
// len(x) is a positive multiple of 32.
TEXT ·maxByteAVX2(SB), NOSPLIT, $0-25
	MOVQ  x_base+0(FP), SI
	MOVQ  x_len+8(FP), CX
	VPXOR Y0, Y0, Y0

loop:
	VPMAXUB (SI), Y0, Y0
	ADDQ    $32, SI
	SUBQ    $32, CX
	JNZ     loop

#define FOLD8(BYTES) VPSRLDQ $BYTES, X0, X1; VPMAXUB X1, X0, X0

	VEXTRACTI128 $1, Y0, X1
	VPMAXUB      X1, X0, X0
	FOLD8(8)
	FOLD8(4)
	FOLD8(2)
	FOLD8(1)
	VMOVD        X0, AX
	MOVB         AX, ret+24(FP)
	VZEROUPPER
	RET

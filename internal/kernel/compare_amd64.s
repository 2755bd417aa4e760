//go:build !purego

#include "textflag.h"

// A comparison that holds gives -1 in its lane, so subtracting it counts.

// func aboveAVX2(dst []int64, x []float64)
// len(x) is at least 4, and dst is as long.
TEXT ·aboveAVX2(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	LEAQ -4(CX), R8
	XORQ AX, AX

eight:
	// The last vectors step back and overlap, so that there is no tail.
	CMPQ    AX, R8
	CMOVQGT R8, AX
	LEAQ    4(AX), DX
	CMPQ    DX, R8
	CMOVQGT R8, DX
	VMOVUPD (SI)(AX*8), Y0
	VMOVUPD (SI)(DX*8), Y1
	VPXOR   Y2, Y2, Y2
	VPXOR   Y3, Y3, Y3
	MOVQ    CX, BX

each:
	VBROADCASTSD -8(SI)(BX*8), Y4
	VCMPPD       $0x11, Y4, Y0, Y5 // less than
	VCMPPD       $0x11, Y4, Y1, Y6
	VPSUBQ       Y5, Y2, Y2
	VPSUBQ       Y6, Y3, Y3
	DECQ         BX
	JNZ          each

	VMOVDQU Y2, (DI)(AX*8)
	VMOVDQU Y3, (DI)(DX*8)
	LEAQ    4(DX), AX
	CMPQ    AX, CX
	JB      eight
	VZEROUPPER
	RET

// func nthAVX2(x []float64, n int) float64
// len(x) is a positive multiple of 4.
TEXT ·nthAVX2(SB), NOSPLIT, $0-40
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), CX
	VPBROADCASTQ n+24(FP), Y7
	MOVQ         $0x7ff0000000000000, AX
	VMOVQ        AX, X8
	VPBROADCASTQ X8, Y8
	VMOVAPD      Y8, Y9                  // the least x with fewer than n above it
	LEAQ         -4(CX), R8
	XORQ         AX, AX

eight:
	LEAQ    4(AX), DX
	CMPQ    DX, R8
	CMOVQGT R8, DX
	VMOVUPD (SI)(AX*8), Y0
	VMOVUPD (SI)(DX*8), Y1
	VPXOR   Y2, Y2, Y2
	VPXOR   Y3, Y3, Y3
	MOVQ    CX, BX

each:
	VBROADCASTSD -8(SI)(BX*8), Y4
	VBROADCASTSD -16(SI)(BX*8), Y10
	VCMPPD       $0x11, Y4, Y0, Y5
	VCMPPD       $0x11, Y4, Y1, Y6
	VCMPPD       $0x11, Y10, Y0, Y11
	VCMPPD       $0x11, Y10, Y1, Y12
	VPSUBQ       Y5, Y2, Y2
	VPSUBQ       Y6, Y3, Y3
	VPSUBQ       Y11, Y2, Y2
	VPSUBQ       Y12, Y3, Y3
	SUBQ         $2, BX
	JNZ          each

	VPCMPGTQ  Y2, Y7, Y2
	VPCMPGTQ  Y3, Y7, Y3
	VBLENDVPD Y2, Y0, Y8, Y0
	VBLENDVPD Y3, Y1, Y8, Y1
	VMINPD    Y0, Y1, Y0
	VMINPD    Y0, Y9, Y9
	ADDQ      $8, AX
	CMPQ      AX, CX
	JB        eight

	VEXTRACTF128 $1, Y9, X0
	VMINPD       X0, X9, X0
	VPERMILPD    $1, X0, X1
	VMINSD       X0, X1, X0
	VMOVSD       X0, ret+32(FP)
	VZEROUPPER
	RET

// func pairsAVX2(a, b []float64) (greater, equal int)
// Neither is empty.
TEXT ·pairsAVX2(SB), NOSPLIT, $0-64
	MOVQ  a_base+0(FP), SI
	MOVQ  a_len+8(FP), CX
	MOVQ  b_base+24(FP), DI
	MOVQ  b_len+32(FP), R8
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

	// Y6 is the last len(b)%4 of b, filled up with NaN, which is in neither count.
	MOVQ       R8, DX
	ANDQ       $-4, R8
	SUBQ       R8, DX
	NEGQ       DX
	LEAQ       ·lastLanes(SB), AX
	VMOVDQU    24(AX)(DX*8), Y5
	VMASKMOVPD (DI)(R8*8), Y5, Y6
	VPCMPEQQ   Y0, Y5, Y5
	VPOR       Y5, Y6, Y6

eachA:
	VBROADCASTSD -8(SI)(CX*8), Y2
	VMOVAPD      Y6, Y3
	MOVQ         R8, BX
	JMP          compare

eachB:
	VMOVUPD (DI)(BX*8), Y3

compare:
	VCMPPD $0x11, Y2, Y3, Y4 // b < a
	VCMPPD $0, Y2, Y3, Y5    // b == a
	VPSUBQ Y4, Y0, Y0
	VPSUBQ Y5, Y1, Y1
	SUBQ   $4, BX
	JGE    eachB
	DECQ   CX
	JNZ    eachA

	VPUNPCKLQDQ  Y1, Y0, Y2
	VPUNPCKHQDQ  Y1, Y0, Y3
	VPADDQ       Y3, Y2, Y2
	VEXTRACTI128 $1, Y2, X3
	VPADDQ       X3, X2, X2
	VMOVQ        X2, greater+48(FP)
	VPEXTRQ      $1, X2, equal+56(FP)
	VZEROUPPER
	RET

// func weightAboveAVX2(dst, t *[4]float64, x, w []float64) (tied bool)
// x is not empty, and w is as long.
TEXT ·weightAboveAVX2(SB), NOSPLIT, $0-65
	MOVQ t+8(FP), AX
	MOVQ x_base+16(FP), SI
	MOVQ x_len+24(FP), CX
	MOVQ w_base+40(FP), DI

	// One wide load would wait for the caller's narrow stores.
	VMOVSD      (AX), X0
	VMOVHPD     8(AX), X0, X0
	VMOVSD      16(AX), X1
	VMOVHPD     24(AX), X1, X1
	VINSERTF128 $1, X1, Y0, Y0

	VPXOR Y1, Y1, Y1 // the totals
	VPXOR Y2, Y2, Y2 // their rounding errors
	VPXOR Y3, Y3, Y3 // ties
	XORQ  BX, BX

weigh:
	VBROADCASTSD (SI)(BX*8), Y4
	VBROADCASTSD (DI)(BX*8), Y5
	VCMPPD       $0, Y4, Y0, Y6    // t == x
	VCMPPD       $0x11, Y4, Y0, Y4 // t < x
	VORPD        Y6, Y3, Y3
	VANDPD       Y4, Y5, Y5
	VADDPD       Y5, Y1, Y6        // as in Sum.Add
	VSUBPD       Y1, Y6, Y7
	VSUBPD       Y7, Y6, Y8
	VSUBPD       Y8, Y1, Y8
	VSUBPD       Y7, Y5, Y5
	VADDPD       Y5, Y8, Y8
	VADDPD       Y8, Y2, Y2
	VMOVAPD      Y6, Y1
	INCQ         BX
	CMPQ         BX, CX
	JB           weigh

	MOVQ    dst+0(FP), AX
	VADDPD  Y2, Y1, Y1
	VMOVUPD Y1, (AX)
	VPTEST  Y3, Y3
	SETNE   tied+64(FP)
	VZEROUPPER
	RET

// func laneMaxAVX2(dst, x []float64)
// len(dst) is a positive multiple of 4, and len(x) a positive multiple of that.
TEXT ·laneMaxAVX2(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), DX
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	XORQ AX, AX

columns:
	VMOVUPD (SI)(AX*8), Y0
	MOVQ    AX, BX

rows:
	VMOVUPD (SI)(BX*8), Y1
	VMAXPD  Y0, Y1, Y0
	ADDQ    DX, BX
	CMPQ    BX, CX
	JB      rows

	VMOVUPD Y0, (DI)(AX*8)
	ADDQ    $4, AX
	CMPQ    AX, DX
	JB      columns
	VZEROUPPER
	RET

// func atLeastAVX2(dst []uint32, x []float64, t float64) int
// len(x) is a positive multiple of 4, and dst is at least as long.
TEXT ·atLeastAVX2(SB), NOSPLIT, $0-64
	MOVQ         dst_base+0(FP), DI
	MOVQ         x_base+24(FP), SI
	MOVQ         x_len+32(FP), CX
	VBROADCASTSD t+48(FP), Y0
	LEAQ         ·setLanes(SB), DX
	VPXOR        X1, X1, X1         // the index of the vector's first element
	MOVL         $4, AX
	VMOVD        AX, X2
	VPBROADCASTD X2, X2
	XORQ         AX, AX

loop:
	VCMPPD    $0x12, (SI), Y0, Y3 // t <= x
	VMOVMSKPD Y3, BX
	POPCNTL   BX, R8
	SHLL      $4, BX
	VPADDD    (DX)(BX*1), X1, X3
	VMOVDQU   X3, (DI)(AX*4)      // lanes past the count are overwritten next time
	ADDQ      R8, AX
	VPADDD    X2, X1, X1
	ADDQ      $32, SI
	SUBQ      $4, CX
	JNZ       loop
	MOVQ      AX, ret+56(FP)
	VZEROUPPER
	RET

//go:build !purego

#include "textflag.h"

// The predicates of VCMPPD.
#define EQUAL $0x00
#define ABOVE $0x1e

// func countBeforeAVX2(counts, scores, own, labels []float64, class float64)
// len(counts) is a positive multiple of 4.
TEXT ·countBeforeAVX2(SB), NOSPLIT, $0-104
	MOVQ         counts_base+0(FP), DI
	MOVQ         counts_len+8(FP), CX
	MOVQ         scores_base+24(FP), SI
	MOVQ         own_base+48(FP), DX
	MOVQ         labels_base+72(FP), BX
	VBROADCASTSD class+96(FP), Y8
	MOVQ         $0x3ff0000000000000, AX
	VMOVQ        AX, X9
	VPBROADCASTQ X9, Y9                   // 1
	XORQ         AX, AX

loop:
	VMOVUPD (SI)(AX*8), Y0
	VMOVUPD (BX)(AX*8), Y3
	VCMPPD  ABOVE, (DX)(AX*8), Y0, Y1
	VCMPPD  EQUAL, (DX)(AX*8), Y0, Y2
	VCMPPD  ABOVE, Y8, Y3, Y3
	VANDPD  Y3, Y2, Y2
	VORPD   Y2, Y1, Y1
	VANDPD  Y9, Y1, Y1
	VADDPD  (DI)(AX*8), Y1, Y1
	VMOVUPD Y1, (DI)(AX*8)
	ADDQ    $4, AX
	CMPQ    AX, CX
	JB      loop
	VZEROUPPER
	RET

// func keepBestAVX2(best, top, scores []float64, class float64)
// len(best) is a positive multiple of 4.
TEXT ·keepBestAVX2(SB), NOSPLIT, $0-80
	MOVQ         best_base+0(FP), DI
	MOVQ         best_len+8(FP), CX
	MOVQ         top_base+24(FP), DX
	MOVQ         scores_base+48(FP), SI
	VBROADCASTSD class+72(FP), Y8
	XORQ         AX, AX

loop:
	VMOVUPD   (SI)(AX*8), Y0
	VMOVUPD   (DX)(AX*8), Y1
	VMOVUPD   (DI)(AX*8), Y2
	VCMPPD    ABOVE, Y1, Y0, Y3
	VBLENDVPD Y3, Y0, Y1, Y1
	VBLENDVPD Y3, Y8, Y2, Y2
	VMOVUPD   Y1, (DX)(AX*8)
	VMOVUPD   Y2, (DI)(AX*8)
	ADDQ      $4, AX
	CMPQ      AX, CX
	JB        loop
	VZEROUPPER
	RET

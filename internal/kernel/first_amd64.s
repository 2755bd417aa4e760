//go:build !purego

#include "textflag.h"

#define NOT_GREATER $0x1a

// SKIP goes on for as long as the floor, in Y0, is greater than all values of 128 bytes.
#define SKIP(COMPARE, LOOP) \
LOOP:                                           \
	PREFETCHT0 2048(SI)(AX*1);                  \
	PREFETCHT0 2112(SI)(AX*1);                  \
	COMPARE NOT_GREATER, (SI)(AX*1), Y0, Y1;    \
	COMPARE NOT_GREATER, 32(SI)(AX*1), Y0, Y2;  \
	COMPARE NOT_GREATER, 64(SI)(AX*1), Y0, Y3;  \
	COMPARE NOT_GREATER, 96(SI)(AX*1), Y0, Y4;  \
	VPOR    Y1, Y2, Y5;                         \
	VPOR    Y3, Y4, Y6;                         \
	VPOR    Y5, Y6, Y6;                         \
	VPTEST  Y6, Y6;                             \
	JNZ     found;                              \
	ADDQ    $128, AX;                           \
	CMPQ    AX, CX;                             \
	JB      LOOP;                               \
	JMP     done

// func skipBelowAVX2(x unsafe.Pointer, bytes int, floor unsafe.Pointer, size int) int
// It returns how many bytes hold only values below the floor. bytes is a positive multiple of 128.
TEXT ·skipBelowAVX2(SB), NOSPLIT, $0-40
	MOVQ x+0(FP), SI
	MOVQ bytes+8(FP), CX
	MOVQ floor+16(FP), DX
	XORQ AX, AX
	CMPQ size+24(FP), $8
	JEQ  wide
	VBROADCASTSS (DX), Y0
	SKIP(VCMPPS, narrowLoop)

wide:
	VBROADCASTSD (DX), Y0
	SKIP(VCMPPD, wideLoop)

found:
	// A bit for each 4 of the 128 bytes.
	VMOVMSKPS Y1, BX
	VMOVMSKPS Y2, DX
	SHLL      $8, DX
	ORL       DX, BX
	VMOVMSKPS Y3, DX
	SHLL      $16, DX
	ORL       DX, BX
	VMOVMSKPS Y4, DX
	SHLL      $24, DX
	ORL       DX, BX
	BSFL      BX, BX
	LEAQ      (AX)(BX*4), AX

done:
	MOVQ AX, ret+32(FP)
	VZEROUPPER
	RET

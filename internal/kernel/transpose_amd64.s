//go:build !purego

#include "textflag.h"

// HALVES loads 16 bytes of a row, and of the row that is R11 bytes further. It moves R8 to the next row.
#define HALVES(X, Y) \
	VMOVUPS     (R8), X;                \
	VINSERTF128 $1, (R8)(R11*1), Y, Y; \
	ADDQ        DX, R8

// COLUMN stores a vector, and moves R9 to the next column.
#define COLUMN(Y) VMOVUPS Y, (R9); ADDQ BX, R9

// NARROW turns 8 rows of 4 values of 4 bytes, and WIDE 4 rows of 2 values of 8 bytes.
#define NARROW \
	HALVES(X0, Y0);       \
	HALVES(X1, Y1);       \
	HALVES(X2, Y2);       \
	HALVES(X3, Y3);       \
	VUNPCKLPS Y1, Y0, Y4; \
	VUNPCKHPS Y1, Y0, Y5; \
	VUNPCKLPS Y3, Y2, Y6; \
	VUNPCKHPS Y3, Y2, Y7; \
	VUNPCKLPD Y6, Y4, Y0; \
	VUNPCKHPD Y6, Y4, Y1; \
	VUNPCKLPD Y7, Y5, Y2; \
	VUNPCKHPD Y7, Y5, Y3; \
	COLUMN(Y0);           \
	COLUMN(Y1);           \
	COLUMN(Y2);           \
	COLUMN(Y3)

#define WIDE \
	HALVES(X0, Y0);       \
	HALVES(X1, Y1);       \
	VUNPCKLPD Y1, Y0, Y2; \
	VUNPCKHPD Y1, Y0, Y3; \
	COLUMN(Y2);           \
	COLUMN(Y3)

// BAND turns 16 bytes of each row at a time, in two tiles. The last 16 may overlap those before.
// SHIFT is the base-2 logarithm of a value's bytes. The rows of the next band are asked for meanwhile.
#define BAND(TILE, SHIFT, LOOP) \
LOOP:                          \
	CMPQ    AX, CX;            \
	CMOVQGT CX, AX;            \
	MOVQ    AX, R10;           \
	SHRQ    $SHIFT, R10;       \
	IMULQ   BX, R10;           \
	LEAQ    (SI)(AX*1), R8;    \
	LEAQ    (DI)(R10*1), R9;   \
	TILE;                      \
	ADDQ    R11, R8;           \
	LEAQ    32(DI)(R10*1), R9; \
	TILE;                      \
	PREFETCHT0 (R12);          \
	PREFETCHT0 64(R12);        \
	PREFETCHT0 128(R12);       \
	PREFETCHT0 192(R12);       \
	ADDQ    $(1024>>SHIFT), R12; \
	ADDQ    $16, AX;           \
	CMPQ    AX, DX;            \
	JB      LOOP;              \
	VZEROUPPER;                \
	RET

// func transposeAVX2(dst, rows unsafe.Pointer, stepBytes, rowBytes, size int)
// It turns 64/size rows, of at least 16 bytes each.
TEXT ·transposeAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ rows+8(FP), SI
	MOVQ stepBytes+16(FP), BX
	MOVQ rowBytes+24(FP), DX
	LEAQ -16(DX), CX
	XORQ AX, AX
	LEAQ (DX)(DX*1), R11
	CMPQ size+32(FP), $8
	JEQ  wide
	ADDQ R11, R11
	LEAQ (SI)(R11*4), R12
	BAND(NARROW, 2, narrowLoop)

wide:
	LEAQ (SI)(R11*4), R12
	BAND(WIDE, 3, wideLoop)

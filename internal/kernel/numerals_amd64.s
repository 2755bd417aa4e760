//go:build !purego

#include "textflag.h"

// BEGIN loads the arguments that both routines have, and the constants of decimalTables.
#define BEGIN \
	MOVQ    dst_base+0(FP), DI;     \
	MOVQ    text_base+24(FP), SI;   \
	MOVQ    bounds_base+48(FP), R8; \
	MOVQ    stride+72(FP), R9;      \
	LEAQ    ·decimalTables(SB), R10;\
	VMOVDQU 32(R10), X2;            \
	VMOVDQU 48(R10), X3;            \
	VMOVDQU 64(R10), X4;            \
	VMOVDQU 80(R10), X5;            \
	VMOVDQU 96(R10), X6;            \
	XORQ    AX, AX

// BOUNDS sets BX to the byte before the cell and CX to the byte after it, or to its last if that is \r.
#define BOUNDS \
	MOVL  (R8), BX;          \
	MOVL  4(R8), CX;         \
	XORL  DX, DX;            \
	CMPB  -1(SI)(CX*1), $13; \
	SETEQ DX;                \
	SUBQ  DX, CX

// DIGITS loads the DX+1 bytes before CX into X0, less '0', with zeros before them.
#define DIGITS \
	VMOVDQU -16(SI)(CX*1), X0;\
	VPSUBB  X2, X0, X0;       \
	VPAND   1(R10)(DX*1), X0, X0

// JOIN sets CX to the number that X0 spells, or leaves the loop. It joins neighbours into two, four and eight digits.
#define JOIN \
	VPSUBUSB   X3, X0, X1;     \
	VPTEST     X1, X1;         \
	JNZ        done;           \
	VPMADDUBSW X4, X0, X0;     \
	VPMADDWD   X5, X0, X0;     \
	VPACKUSDW  X0, X0, X0;     \
	VPMADDWD   X6, X0, X0;     \
	VMOVQ      X0, CX;         \
	MOVL       CX, DX;         \
	SHRQ       $32, CX;        \
	IMULQ      $100000000, DX; \
	ADDQ       DX, CX

#define NEXT \
	LEAQ (R8)(R9*4), R8;    \
	INCQ AX;                \
	CMPQ AX, dst_len+8(FP); \
	JB   cell

// func numeralsAVX2(dst []float64, text []byte, bounds []uint32, stride int) int
// dst is not empty.
TEXT ·numeralsAVX2(SB), NOSPLIT, $0-88
	BEGIN
	LEAQ         ·pointPlaces(SB), R11
	MOVQ         $(1<<53), R12
	MOVL         $0xfe, BX // '.' less '0'
	VMOVD        BX, X7
	VPBROADCASTB X7, X7

cell:
	BOUNDS
	XORL  R13, R13
	CMPB  1(SI)(BX*1), $45
	SETEQ R13              // it is negative
	LEAQ  -2(CX), DX
	SUBQ  BX, DX
	SUBQ  R13, DX          // the bytes after the sign, less 1
	CMPQ  DX, $16
	JAE   done
	DIGITS

	VPCMPEQB  X7, X0, X1
	VPMOVMSKB X1, BX
	ORL       $0x10000, BX
	TZCNTL    BX, BX       // the point's place, or 16
	LEAQ      -15(BX), CX
	ORQ       DX, CX
	JZ        done         // There is only a point.
	SHLL      $5, BX
	VPSHUFB   (R11)(BX*1), X0, X0
	JOIN
	CMPQ      CX, R12
	JA        done

	VCVTSI2SDQ CX, X2, X0
	VDIVSD     16(R11)(BX*1), X0, X0
	VMOVQ      X0, CX
	SHLQ       $63, R13
	ORQ        R13, CX
	MOVQ       CX, (DI)(AX*8)
	NEXT

done:
	MOVQ AX, ret+80(FP)
	RET

// func naturalsAVX2(dst []int64, text []byte, bounds []uint32, stride int) int
// dst is not empty.
TEXT ·naturalsAVX2(SB), NOSPLIT, $0-88
	BEGIN

cell:
	BOUNDS
	LEAQ  -2(CX), DX
	SUBQ  BX, DX           // the digits, less 1
	CMPQ  DX, $16
	JAE   done
	XORL  R13, R13
	CMPB  1(SI)(BX*1), $48
	CMOVQEQ DX, R13        // the digits after a first zero
	TESTQ R13, R13
	JNZ   done
	DIGITS
	JOIN
	MOVQ  CX, (DI)(AX*8)
	NEXT

done:
	MOVQ AX, ret+80(FP)
	RET

//go:build !purego

#include "textflag.h"

// func decimalsAVX2(dst []float64, text []byte, bounds []uint32, stride int) int
// dst is not empty.
TEXT ·decimalsAVX2(SB), NOSPLIT, $0-88
	MOVQ    dst_base+0(FP), DI
	MOVQ    text_base+24(FP), SI
	MOVQ    bounds_base+48(FP), R8
	MOVQ    stride+72(FP), R9
	LEAQ    ·decimalTables(SB), R10
	LEAQ    ·powersOf10(SB), R11
	MOVQ    $(1<<53), R12
	VMOVDQU 32(R10), X2
	VMOVDQU 48(R10), X3
	VMOVDQU 64(R10), X4
	VMOVDQU 80(R10), X5
	VMOVDQU 96(R10), X6
	XORQ    AX, AX

cell:
	MOVL (R8), BX  // the byte before it
	MOVL 4(R8), CX // the byte after it
	CMPB -1(SI)(CX*1), $13
	JNE  whole
	DECQ CX

whole:
	LEAQ -4(CX), DX
	SUBQ BX, DX     // the digits after the point, less 1
	CMPQ DX, $16
	JAE  done
	MOVWLZX 1(SI)(BX*1), BX
	SUBL    $0x2e30, BX     // "0."
	CMPL    BX, $9
	JA      done

	VMOVDQU  -16(SI)(CX*1), X0
	VPSUBB   X2, X0, X0
	VPAND    1(R10)(DX*1), X0, X0 // just those digits
	VPSUBUSB X3, X0, X1
	VPTEST   X1, X1
	JNZ      done

	// Join neighbours into numbers of two, four and eight digits.
	VPMADDUBSW X4, X0, X0
	VPMADDWD   X5, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X6, X0, X0
	VMOVQ      X0, CX
	MOVL       CX, R13
	SHRQ       $32, CX
	IMULQ      $100000000, R13
	MOVQ       8(R11)(DX*8), DX
	IMULQ      DX, BX
	ADDQ       R13, CX
	ADDQ       BX, CX
	CMPQ       CX, R12
	JA         done

	VCVTSI2SDQ CX, X2, X0
	VCVTSI2SDQ DX, X2, X1
	VDIVSD     X1, X0, X0
	VMOVSD     X0, (DI)(AX*8)
	LEAQ       (R8)(R9*4), R8
	INCQ       AX
	CMPQ       AX, dst_len+8(FP)
	JB         cell

done:
	MOVQ AX, ret+80(FP)
	RET

//go:build !purego

#include "textflag.h"

// These routines are scalar. They gain from POPCNT, BZHI and PREFETCH, which the compiler may not assume or does not emit.

// func slotsAVX2(dst []uint32, set *KeySet, keys []uint16)
// keys is not empty, and dst is as long.
TEXT ·slotsAVX2(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ set+24(FP), DX
	MOVQ keys_base+32(FP), SI
	MOVQ keys_len+40(FP), CX
	LEAQ (SI)(CX*2), SI
	LEAQ (DI)(CX*4), DI
	NEGQ CX
	PCALIGN $64

loop:
	MOVWLZX (SI)(CX*2), AX
	MOVL    AX, BX
	SHRL    $5, BX
	ANDL    $31, AX
	MOVL    (DX)(BX*8), R8
	BZHIL   AX, R8, R9
	POPCNTL R9, R9
	ADDL    4(DX)(BX*8), R9 // members below the key
	BTL     AX, R8
	ADCL    R9, R9          // doubled, plus 1 for a member
	MOVL    R9, (DI)(CX*4)
	INCQ    CX
	JNZ     loop
	RET

// func prefetchAVX2(b []byte)
// b is not empty.
TEXT ·prefetchAVX2(SB), NOSPLIT, $0-24
	MOVQ b_base+0(FP), SI
	MOVQ b_len+8(FP), CX
	ADDQ SI, CX
	ANDQ $-64, SI

loop:
	PREFETCHT1 (SI)
	ADDQ       $64, SI
	CMPQ       SI, CX
	JB         loop
	RET

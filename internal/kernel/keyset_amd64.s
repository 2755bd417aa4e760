//go:build !purego

#include "textflag.h"

// func slotsAVX2(counts []uint64, set *KeySet, keys []uint16)
// keys is not empty. The routine is scalar: it gains from POPCNT and BZHI,
// which the compiler may not assume.
TEXT ·slotsAVX2(SB), NOSPLIT, $0-56
	MOVQ counts_base+0(FP), DI
	MOVQ set+24(FP), DX
	MOVQ keys_base+32(FP), SI
	MOVQ keys_len+40(FP), CX
	LEAQ (SI)(CX*2), SI
	NEGQ CX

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
	INCQ    (DI)(R9*8)
	INCQ    CX
	JNZ     loop
	RET

//go:build !purego

#include "textflag.h"

// The AVX2 routines are scalar. They gain from POPCNT, BZHI and PREFETCH, which the compiler may not assume or does not emit.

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

// func slotsAVX512(dst []uint32, set *KeySet, keys []uint16)
// len(keys) is a positive multiple of 8, and dst is as long.
TEXT ·slotsAVX512(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         set+24(FP), DX
	MOVQ         keys_base+32(FP), SI
	MOVQ         keys_len+40(FP), CX
	MOVL         $31, AX
	VPBROADCASTD AX, Y5
	XORQ         BX, BX

loop:
	VPMOVZXWD  (SI)(BX*2), Y0
	VPSRLD     $5, Y0, Y1
	KXNORB     K0, K0, K1
	VPXOR      X2, X2, X2
	VPGATHERDQ (DX)(Y1*8), K1, Z2
	VPMOVQD    Z2, Y3
	VPSRLQ     $32, Z2, Z2
	VPMOVQD    Z2, Y2         // members in earlier words
	VPANDN     Y5, Y0, Y0
	VPSLLVD    Y0, Y3, Y3     // members of this word, up to the key
	VPOPCNTD   Y3, Y4
	VPADDD     Y4, Y2, Y2
	VPADDD     Y2, Y2, Y2
	VPSRLD     $31, Y3, Y3
	VPSUBD     Y3, Y2, Y2
	VMOVDQU    Y2, (DI)(BX*4)
	ADDQ       $8, BX
	CMPQ       BX, CX
	JB         loop
	VZEROUPPER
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

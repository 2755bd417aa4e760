//go:build !purego

#include "textflag.h"

// MATCH sets a bit of MASK for each of 32 bytes that is wanted.
#define MATCH(OFFSET, MASK) \
	VMOVDQU   OFFSET(SI)(R11*1), Y3;\
	VPCMPEQB  Y0, Y3, Y4;           \
	VPCMPEQB  Y1, Y3, Y5;           \
	VPCMPEQB  Y2, Y3, Y3;           \
	VPOR      Y4, Y5, Y4;           \
	VPOR      Y4, Y3, Y3;           \
	VPMOVMSKB Y3, MASK

// EMIT stores the offset of the lowest bit of BX and clears that bit.
#define EMIT(I) TZCNTQ BX, DX; BLSRQ BX, BX; ADDL AX, DX; MOVL DX, (I*4)(R9)

// func indexAVX2(dst []uint32, text []byte, a, b, c byte) int
// len(text) is a positive multiple of 64, and dst is at least as long.
TEXT ·indexAVX2(SB), NOSPLIT, $0-64
	MOVQ         dst_base+0(FP), DI
	MOVQ         text_base+24(FP), SI
	MOVQ         text_len+32(FP), CX
	MOVBLZX      a+48(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVBLZX      b+49(FP), AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	MOVBLZX      c+50(FP), AX
	VMOVD        AX, X2
	VPBROADCASTB X2, Y2
	XORQ         AX, AX
	XORQ         R11, R11
	MATCH(0, R10)
	MATCH(32, DX)
	SHLQ $32, DX
	ORQ  DX, R10

block:
	// The next block, or the last again, is read before this one's stores, which a load might have to wait for.
	MOVQ    R10, BX
	LEAQ    64(AX), R11
	CMPQ    R11, CX
	CMOVQCC AX, R11
	MATCH(0, R10)
	MATCH(32, DX)
	SHLQ    $32, DX
	ORQ     DX, R10
	POPCNTQ BX, R8
	MOVQ    DI, R9
	LEAQ    (DI)(R8*4), DI

	// Storing more offsets than there are saves a branch per offset; the next
	// block overwrites the extra ones. 12 + 13·4 is 64, so none passes the end.
	EMIT(0); EMIT(1); EMIT(2); EMIT(3); EMIT(4); EMIT(5); EMIT(6); EMIT(7)
	ADDQ $32, R9

more:
	EMIT(0); EMIT(1); EMIT(2); EMIT(3)
	ADDQ  $16, R9
	TESTQ BX, BX
	JNZ   more

	ADDQ $64, AX
	CMPQ AX, CX
	JB   block

	SUBQ dst_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+56(FP)
	VZEROUPPER
	RET

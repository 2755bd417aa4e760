// The loop of the routines that list offsets. It needs MATCH and EMIT, dst in DI, the text in SI and its length in CX.
// It leaves the count in DI.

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
	VZEROUPPER

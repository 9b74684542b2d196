/* The part of LLVM's stable C API that hotorder calls, for cffi.
   Every object is declared an integer, which is far cheaper in Python than a pointer. */

typedef uintptr_t Ref;

/* Contexts and modules */
Ref LLVMContextCreate(void);
void LLVMContextDispose(Ref context);
Ref LLVMCreateMemoryBufferWithMemoryRangeCopy(const char *data, size_t size, const char *name);
int LLVMParseIRInContext(Ref context, Ref buffer, Ref *module, char **message);
int LLVMVerifyModule(Ref module, int action, char **message);
int LLVMWriteBitcodeToFile(Ref module, const char *path);
char *LLVMPrintModuleToString(Ref module);
void LLVMDisposeMessage(char *message);
Ref LLVMGetModuleContext(Ref module);

/* Functions, blocks and instructions */
Ref LLVMGetFirstFunction(Ref module);
Ref LLVMGetNextFunction(Ref function);
Ref LLVMGetNamedFunction(Ref module, const char *name);
int LLVMIsDeclaration(Ref function);
Ref LLVMGetFirstParam(Ref function);
Ref LLVMGetNextParam(Ref parameter);
unsigned LLVMCountBasicBlocks(Ref function);
Ref LLVMGetFirstBasicBlock(Ref function);
Ref LLVMGetNextBasicBlock(Ref block);
Ref LLVMGetBasicBlockTerminator(Ref block);
Ref LLVMGetFirstInstruction(Ref block);
Ref LLVMGetNextInstruction(Ref instruction);
int LLVMGetInstructionOpcode(Ref instruction);
int LLVMGetICmpPredicate(Ref instruction);
int LLVMGetFCmpPredicate(Ref instruction);
Ref LLVMGetCalledValue(Ref call);
Ref LLVMGetIncomingBlock(Ref phi, unsigned index);
unsigned LLVMGetNumSuccessors(Ref terminator);
Ref LLVMGetSuccessor(Ref terminator, unsigned index);
Ref LLVMGetSwitchCaseValue(Ref instruction, unsigned successor); /* from LLVM 22 on */

Ref LLVMGetFirstUse(Ref value);
Ref LLVMGetNextUse(Ref use);
Ref LLVMGetUser(Ref use);
Ref LLVMIsACallInst(Ref value);
unsigned LLVMGetEnumAttributeKindForName(const char *name, size_t size);
Ref LLVMGetEnumAttributeAtIndex(Ref function, int index, unsigned kind);
void LLVMRemoveEnumAttributeAtIndex(Ref function, int index, unsigned kind);
void LLVMRemoveCallSiteEnumAttribute(Ref call, int index, unsigned kind);

/* Values and types */
const char *LLVMGetValueName(Ref value);
char *LLVMPrintValueToString(Ref value);
int LLVMGetNumOperands(Ref value);
Ref LLVMGetOperand(Ref value, unsigned index);
Ref LLVMIsAArgument(Ref value);
Ref LLVMIsABasicBlock(Ref value);
Ref LLVMIsAConstantInt(Ref value);
Ref LLVMIsAConstantPointerNull(Ref value);
Ref LLVMIsADbgInfoIntrinsic(Ref value);
Ref LLVMIsAGlobalAlias(Ref value);
Ref LLVMAliasGetAliasee(Ref alias);
Ref LLVMIsAGlobalValue(Ref value);
Ref LLVMIsAInstruction(Ref value);
long long LLVMConstIntGetSExtValue(Ref constant);
unsigned long long LLVMConstIntGetZExtValue(Ref constant);
Ref LLVMGetTypeContext(Ref type);
Ref LLVMInt1TypeInContext(Ref context);
Ref LLVMTypeOf(Ref value);
char *LLVMPrintTypeToString(Ref type);
unsigned LLVMGetIntTypeWidth(Ref type);

/* Metadata */
unsigned LLVMGetMDKindIDInContext(Ref context, const char *name, unsigned size);
Ref LLVMGetMetadata(Ref instruction, unsigned kind);
Ref LLVMMetadataAsValue(Ref context, Ref metadata);
Ref LLVMGlobalCopyAllMetadata(Ref global, size_t *count);
unsigned LLVMValueMetadataEntriesGetKind(Ref entries, unsigned index);
void LLVMDisposeValueMetadataEntries(Ref entries);

/* Debug information */
int LLVMStripModuleDebugInfo(Ref module);
Ref LLVMGetSubprogram(Ref function);
unsigned LLVMDISubprogramGetLine(Ref subprogram);
void LLVMInstructionSetDebugLoc(Ref instruction, Ref location);
Ref LLVMInstructionGetDebugLoc(Ref instruction);
unsigned LLVMDILocationGetLine(Ref location);
unsigned LLVMDILocationGetColumn(Ref location);
Ref LLVMDILocationGetScope(Ref location);
Ref LLVMDILocationGetInlinedAt(Ref location);

/* Running passes */
Ref LLVMCreatePassBuilderOptions(void);
void LLVMDisposePassBuilderOptions(Ref options);
Ref LLVMRunPasses(Ref module, const char *passes, Ref machine, Ref options);

/* Adding code */
Ref LLVMVoidTypeInContext(Ref context);
Ref LLVMInt64TypeInContext(Ref context);
Ref LLVMPointerTypeInContext(Ref context, unsigned space);
Ref LLVMFunctionType(Ref result, Ref *parameters, unsigned count, int variadic);
Ref LLVMConstInt(Ref type, unsigned long long value, int is_signed);
Ref LLVMGetInlineAsm(Ref type, const char *text, size_t size, const char *constraints, size_t constraints_size,
                     int has_effects, int aligns_stack, int dialect, int can_throw);
Ref LLVMAddFunction(Ref module, const char *name, Ref type);
Ref LLVMAddGlobal(Ref module, Ref type, const char *name);
void LLVMSetInitializer(Ref global, Ref constant);
Ref LLVMCreateBuilderInContext(Ref context);
void LLVMDisposeBuilder(Ref builder);
void LLVMPositionBuilderBefore(Ref builder, Ref instruction);
Ref LLVMBuildPhi(Ref builder, Ref type, const char *name);
void LLVMAddIncoming(Ref phi, Ref *values, Ref *blocks, unsigned count);
Ref LLVMBuildCall2(Ref builder, Ref type, Ref callee, Ref *arguments, unsigned count, const char *name);
Ref LLVMBuildGEP2(Ref builder, Ref type, Ref base, Ref *indices, unsigned count, const char *name);
Ref LLVMBuildLoad2(Ref builder, Ref type, Ref address, const char *name);
Ref LLVMBuildAdd(Ref builder, Ref left, Ref right, const char *name);
Ref LLVMBuildICmp(Ref builder, int predicate, Ref left, Ref right, const char *name);
Ref LLVMBuildSelect(Ref builder, Ref condition, Ref yes, Ref no, const char *name);
Ref LLVMBuildStore(Ref builder, Ref value, Ref address);

/* Replacing functions */
Ref LLVMGlobalGetValueType(Ref global);
Ref LLVMAppendBasicBlockInContext(Ref context, Ref function, const char *name);
void LLVMPositionBuilderAtEnd(Ref builder, Ref block);
Ref LLVMBuildUnreachable(Ref builder);
void LLVMReplaceAllUsesWith(Ref old, Ref replacement);
void LLVMDeleteFunction(Ref function);
void LLVMSetValueName2(Ref value, const char *name, size_t size);

/* Adding metadata */
Ref LLVMIntTypeInContext(Ref context, unsigned bits);
Ref LLVMValueAsMetadata(Ref value);
Ref LLVMMDStringInContext2(Ref context, const char *text, size_t size);
Ref LLVMMDNodeInContext2(Ref context, Ref *fields, size_t count);
void LLVMSetMetadata(Ref instruction, unsigned kind, Ref node);
void LLVMGlobalSetMetadata(Ref global, unsigned kind, Ref metadata);
Ref LLVMGetModuleFlag(Ref module, const char *key, size_t size);
void LLVMAddModuleFlag(Ref module, int behavior, const char *key, size_t size, Ref metadata);

/* Reading clang's counters and the source lines behind them */
Ref LLVMGetInstructionParent(Ref instruction);
Ref LLVMGetBasicBlockParent(Ref block);
Ref LLVMGetGlobalParent(Ref global);
Ref LLVMGetInitializer(Ref global);
const char *LLVMGetAsString(Ref constant, size_t *size);
int LLVMGetLinkage(Ref global);
void LLVMSetLinkage(Ref global, int linkage);
void LLVMInstructionEraseFromParent(Ref instruction);
Ref LLVMDIScopeGetFile(Ref scope);
const char *LLVMDIFileGetFilename(Ref file, unsigned *size);
const char *LLVMDIFileGetDirectory(Ref file, unsigned *size);

Ref LLVMIsAInvokeInst(Ref value);
Ref LLVMIsABlockAddress(Ref value);
Ref LLVMGetFirstGlobal(Ref module);
Ref LLVMGetNextGlobal(Ref global);

enum { LLVMLinkOnceAnyLinkage = 2, LLVMLinkOnceODRLinkage = 3, LLVMAvailableExternallyLinkage = 1 };
enum { LLVMExternalLinkage = 0, LLVMInternalLinkage = 8, LLVMPrivateLinkage = 9 };
enum { LLVMIntEQ = 32 };
enum { LLVMReturnStatusAction = 2 };
enum { LLVMModuleFlagBehaviorError = 0 };

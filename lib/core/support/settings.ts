import { type Row, rows } from "./row.ts";
import { SANDBOX_ROWS } from "./sandbox.ts";

/** The keys of a settings file. Those inside `permissions` and `sandbox` are written with a dot. */
export const SETTINGS_ROWS: Record<string, Row> = {
  ...rows(
    "honoured",
    `apiKeyHelper env permissions permissions.allow permissions.deny permissions.ask permissions.defaultMode
    permissions.disableBypassPermissionsMode permissions.blockReadsOutsideWorkingDirectories
    permissions.blockWritesOutsideWorkingDirectories permissions.additionalDirectories permissions.disableAutoMode
    disableAutoMode model availableModels availableModelsMatch enforceAvailableModels deniedModels
    disabledMcpjsonServers allowedMcpServers deniedMcpServers hooks disableAllHooks allowManagedHooksOnly
    allowedHttpHookUrls httpHookAllowedEnvVars
    allowManagedPermissionRulesOnly allowManagedMcpServersOnly enabledPlugins effortLevel agent claudeMdExcludes
    fallbackModel maxEffortLevel modelSettings outputStyle
    permissions.denyInsteadOfPrompting cleanupPeriodDays disableWorkflows enableWorkflows`,
  ),
  ...rows("honoured", `lockedEffortLevel managedMcpServers claudeMd`, { needs: ["managed"] }),
  ...rows("refused", `customHeadersHelper modelOverrides permissions.blockFileToolReadsOutsideWorkingDirectories`, {
    harmless: [false, "", {}],
  }),
  ...rows("refused", `permissions.workingDirectoriesExclude`, { needs: ["flag", "outsideBlock"], harmless: [[]] }),
  ...rows("refused", `permissions.workingDirectoriesAsGiven`, { needs: ["flag"], harmless: [[]] }),
  ...rows(
    "refused",
    `policyHelper allowedProviders forceLoginMethod forceLoginOrgUUID inferenceIdpOidc forceRemoteSettingsRefresh
    strictPluginOnlyCustomization requiredMinimumVersion requiredMaximumVersion`,
    { needs: ["managed"], harmless: [false] },
  ),
  ...rows("refused", `disableSideloadFlags`, { needs: ["managed", "sideloading"], harmless: [false] }),
  ...rows("refused", `modelPricing`, { needs: ["managed", "budget"] }),
  ...rows("refused", `strictKnownMarketplaces allowedMarketplaces blockedMarketplaces`, {
    needs: ["managed", "plugins"],
  }),
  ...rows("refused", `skillOverrides disableSkillShellExecution`, { needs: ["skills"], harmless: [false, {}] }),
  ...rows("refused", `awsCredentialExport`, { needs: ["bedrock"] }),
  ...rows("refused", `proxyAuthHelper`, { needs: ["proxy"] }),
  ...SANDBOX_ROWS,
  ...rows(
    "warned",
    `enableAllProjectMcpServers alwaysThinkingEnabled autoCompactEnabled`,
    { harmless: [true] },
  ),
  ...rows(
    "warned",
    `awsAuthRefresh gcpAuthRefresh processWrapper skillListingMaxDescChars
    skillListingBudgetFraction attribution includeCoAuthoredBy includeGitInstructions
    permissions.blockReadsExemptPaths permissions.webFetchAllowRulesSkipAsk
    worktree bashOutputMaxChars prependPlugins appendPlugins
    pluginRedirects otelHeadersHelper language promptCacheTtl subagentPromptCacheTtl
    ultracode autoCompactWindow advisorModel fastMode pluginConfigs plansDirectory autoMemoryEnabled
    autoMemoryDirectory autoMode`,
    { harmless: [false] },
  ),
  ...rows(
    "inert",
    `$schema fileSuggestion respectGitignore desktopSessionCleanupPeriodDays syncClaudeAiSkills syncClaudeAiPlugins
    wslInheritsWindowsSettings attributionProject attributionProjectPolicy modelPicker enabledMcpjsonServers
    disableClaudeAiConnectors disableBundledSkills disableReplyCheck disableAgentView disableRemoteControl
    disableArtifact enableArtifact workflowSizeGuideline workflowKeywordTriggerEnabled
    disableWindowsBashCommandSplit defaultShell bashEditDiffEnabled taskOutputMaxChars respondToBashCommands
    desktopMcpServersListScope allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp statusLine prUrlTemplate
    footerLinksRegexes subagentStatusLine extraKnownMarketplaces additionalMarketplaces
    disableCommandPluginSources pluginSuggestionMarketplaces forceLoginGatewayUrl gatewayInternalNetworks
    parentSettingsBehavior managedSourcesBehavior allowNestedModelAccessUnderForceLogin viewMode
    skipWebFetchPreflight feedbackSurveyRate feedbackDrafts spinnerTipsEnabled spinnerVerbs spinnerTipsOverride
    syntaxHighlightingDisabled maxProseWidth spellcheck terminalTitleFromRename fastModePerSessionOptIn
    promptSuggestionEnabled emojiCompletionEnabled showClearContextOnPlanAccept askUserQuestionTimeout
    dialogExpiry companyAnnouncements remote autoUpdatesChannel minimumVersion downloadsMirrorUrl tui voice
    channelsEnabled allowedChannelPlugins prefersReducedMotion timeFormat timeZone autoDreamEnabled
    showThinkingSummaries skipDangerousModePermissionPrompt sshConfigs sshHostCommands pluginTrustMessage theme
    editorMode keybindingFlavor vimInsertModeRemaps verbose preferredNotifChannel precomputeCompactionEnabled
    idleCompaction switchModelsOnFlag autoContinueAtUsageLimit autoScrollEnabled wheelScrollAccelerationEnabled
    fileCheckpointingEnabled showTurnDuration showMessageTimestamps terminalProgressBarEnabled todoFeatureEnabled
    teammateMode remoteControlAtStartup isolatePeerMachines daemonColdStart crossSessionInbound autoUploadSessions
    inputNeededNotifEnabled agentPushNotifEnabled skipAutoPermissionPrompt useAutoModeDuringPlan
    disableDeepLinkRegistration voiceEnabled defaultView`,
  ),
};

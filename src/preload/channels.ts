export const CALL_CHANNEL = 'nightdesk:call'
export const NOTICE_CHANNEL = 'nightdesk:notice'
export const PICK_CHANNEL = 'nightdesk:pick'

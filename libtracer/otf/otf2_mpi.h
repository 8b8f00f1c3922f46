/* MPI's events as OTF2's records, and back. */
#ifndef TR_OTF_OTF2_MPI_H
#define TR_OTF_OTF2_MPI_H

#include "otf/otf2_errors.h"
#include "stream/event.h"

/* A message that a cut has halved has none, since readers would pair the later ones wrongly. */
static inline bool tr_otf2_has_mpi_record(const tr_event *event)
{
    return event->kind == TR_COLLECTIVE ||
           (tr_is_mpi_link(event) && event->link->message.peer_lane != TR_PEER_OUTSIDE);
}

/* Of such a link, or of a request. Only a collective needs the empty list of attributes. */
OTF2_ErrorCode tr_otf2_write_mpi(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes,
                                 const tr_event *event);

/* For a tr_otf2_decoder. These read the messages of plain channels too. */
void tr_otf2_mpi_callbacks(OTF2_EvtReaderCallbacks *callbacks);

#endif
